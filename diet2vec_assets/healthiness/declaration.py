"""What the assets that load the vectors have in common."""

from zlib import crc32

from diet2vec_assets.settings.healthiness import ENCODER_COMMIT, HealthinessSettings

SETTINGS = tuple(HealthinessSettings.model_fields)


def with_pin(revision: int) -> int:
    """The revision of an asset that loads the encoder, which a new pin must make stale too."""
    return crc32(f"{revision} {ENCODER_COMMIT}".encode())

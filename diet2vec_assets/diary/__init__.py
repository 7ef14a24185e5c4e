"""A built home as the features see it. Only this package knows its shards and private names."""

import sys

from diet2vec_assets.cli import main

sys.exit(main())

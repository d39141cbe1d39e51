import sys

from hawkes_study.cli import main

sys.exit(main())

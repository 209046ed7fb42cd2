import os

import lit.formats

config.name = "Unified Runtime Conformance"
config.test_format = lit.formats.GoogleTest("", "-test")
config.test_source_root = config.test_exec_root = config.binary_dir
for name in ("OCL_ICD_VENDORS", "UR_QUEUE_FAULT"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

# As upstream's does, this stops a standalone build that has no lit or no FileCheck.
find_program(URLIT_LIT_BINARY lit REQUIRED)
find_program(URLIT_FILECHECK_BINARY NAMES filecheck FileCheck REQUIRED)

/* TRANSITION */
#include "result/verdict.h"

/* This module fills a directory with a bundle's files, and proves that they work. */
#pragma once

#include "bundle/order.h"

/* It fails with ERROR_UNANSWERED when the test cannot stand alone. */
Bundle *contents_write(const Specimen *specimen, const BundleOrder *order, const char *directory,
                       GError **error);

/* Composes a first tare.lua from what a folder holds, for `tare init`. */
#pragma once

#include "base/error.h"
#include "suites/draft.h"

/** Fills a draft whose `arena`, `folder` and `tool` are set. Its text is the caller's to destroy.
 */
bool project_draft(struct draft *draft, struct error *err);

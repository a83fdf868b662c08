/* Opens a test that runs a whole program of some framework into one test for each of its cases.
 * tests.c calls it for `cases` in a project file. */
#pragma once

#include "measure/frameworks/framework.h"
#include "model/catalog.h"
#include "process/pool/pool.h"

/** Asks the program for its cases, and puts them in the place of `test`, also for the tests that
 *  wait for it. If it does not tell, `test` stays, as an error. Fails if the test asks for what
 *  only the whole program can do. */
bool cases_open(struct catalog *catalog, struct pool *pool, struct test *test,
                const struct framework *framework, struct error *err);

/* run-subject names the spy layer's state, which no test here uses. */
#include "tests/support/mocks/spy.h"

struct spy spy;

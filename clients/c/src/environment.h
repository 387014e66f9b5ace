/* The daemon's address and key: as given, or else from the environment. */
#ifndef INPUTD_ENVIRONMENT_H
#define INPUTD_ENVIRONMENT_H

#include "key.h"

const char *inputd__find_address(const char *given);
inputd_status inputd__find_key(const char *given, Key *key);

#endif

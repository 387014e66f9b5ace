/* The game's own config, which goes to the daemon as the file's bytes: the daemon reads it. */
#ifndef INPUTD_CONFIG_H
#define INPUTD_CONFIG_H

#include "inputd.h"
#include "spec.h"

/* The request that every connection starts with. */
typedef struct {
    uint8_t *map; /* allocated, or NULL if the game brings none */
    size_t size;
} Config;

/* With INPUTD_REFUSED_CONFIG it writes the cause. */
inputd_status inputd__load_config(const inputd_options *options, Config *config,
                                  char cause[TEXT_SIZE]);

#endif

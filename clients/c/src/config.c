#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "request.h"
#include "text.h"

enum { MAX_FILE_NAME_BYTES = 200 * 4, WRAPPING_BYTES = 1024 };
enum { MAX_CONFIG_BYTES = MAX_JOINED_BYTES - WRAPPING_BYTES };

static const char *name_of(const inputd_options *options) {
    const char *name = options->config ? options->config : "inputd.toml";
    size_t size = strlen(name);
    return size > MAX_FILE_NAME_BYTES ? name + size - MAX_FILE_NAME_BYTES : name;
}

static inputd_status refuse(const inputd_options *options, const char *what, const char *why,
                            char cause[TEXT_SIZE]) {
    snprintf(cause, TEXT_SIZE, "%s: %s%s", name_of(options), what, why);
    inputd__repair_utf8(cause, strlen(cause));
    inputd__mask_control_characters(cause);
    return INPUTD_REFUSED_CONFIG;
}

static inputd_status pack(const inputd_options *options, const char *data, size_t size,
                          Config *config, char cause[TEXT_SIZE]) {
    Request request = {
        .type = REQUEST_CONFIG, .name = name_of(options), .data = data, .data_size = size};
    if (size > MAX_CONFIG_BYTES)
        return refuse(options, "is larger than the limit of 1,023 KiB", "", cause);
    config->map = malloc(size + WRAPPING_BYTES);
    if (!config->map)
        return INPUTD_SYSTEM_ERROR;
    config->size = inputd__write_request(&request, config->map, size + WRAPPING_BYTES).size;
    return INPUTD_OK;
}

static inputd_status pack_file(const inputd_options *options, Config *config,
                               char cause[TEXT_SIZE]) {
    char *data = malloc(MAX_CONFIG_BYTES + 1);
    if (!data)
        return INPUTD_SYSTEM_ERROR;
    FILE *file = fopen(options->config, "rb");
    size_t size = file ? fread(data, 1, MAX_CONFIG_BYTES + 1, file) : 0;
    inputd_status status = !file || ferror(file)
                               ? refuse(options, "cannot be read: ", strerror(errno), cause)
                               : pack(options, data, size, config, cause);
    if (file)
        fclose(file);
    free(data);
    return status;
}

inputd_status inputd__load_config(const inputd_options *options, Config *config,
                                  char cause[TEXT_SIZE]) {
    if (!options->config && !options->config_data)
        return INPUTD_OK;
    if (options->watch)
        return refuse(options, "only a game that owns a player may bring a config; ",
                      "to watch, give none", cause);
    if (options->config_data)
        return pack(options, options->config_data, options->config_size, config, cause);
    return pack_file(options, config, cause);
}

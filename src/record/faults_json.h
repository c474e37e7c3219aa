/* A port's raised faults as a JSON object, for recordings and for the file that keeps them. */
#ifndef RECORD_FAULTS_JSON_H
#define RECORD_FAULTS_JSON_H

#include <jansson.h>

#include "core/findings/faults.h"

/* `epoch` is added to the port's clock: for a file, the wall clock in ms when ours was 0. */
json_t *faults_to_json(const struct faults *faults, int64_t epoch);
/* False if the JSON has another shape. */
bool faults_from_json(const json_t *json, int64_t epoch, struct faults *faults);

#endif

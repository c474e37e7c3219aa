/* `dcbctl export`: ports as some other tool's settings. Each format is a function and a row. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "render/failure.h"
#include "render/render.h"

/* These mean nothing to any shell. */
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/* `ports` is the list from `show`. Nothing is printed unless all goes well. */
enum status export_nccl(FILE *out, const json_t *ports);
enum status export_conf(FILE *out, const json_t *ports);
enum status export_mlnx_qos(FILE *out, const json_t *ports);
enum status export_esxi(FILE *out, const json_t *ports);
enum status export_nxos(FILE *out, const json_t *ports);
enum status export_eos(FILE *out, const json_t *ports);
enum status export_cumulus(FILE *out, const json_t *ports);
enum status export_onyx(FILE *out, const json_t *ports);
enum status export_nfd(FILE *out, const json_t *ports);

/* Those with RoCE in their policy, if any, and of those the ones with an RDMA device, if any. */
json_t *rails_among(const json_t *ports);

#endif

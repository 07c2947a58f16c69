/* Protobuf's wire format. The library's packer sizes each message once for every message around it,
 * and visits every alternative of an entry, which cost more than generating it. */
#ifndef SM_SEQUENCE_PACK_H
#define SM_SEQUENCE_PACK_H

#include "sequence/message.h"

/* Appends the message as the value of the field with that number. */
void sm_pack_field(sm_bytes *bytes, uint32_t number, const ProtobufCMessage *message);
void sm_pack_number(sm_bytes *bytes, uint32_t number, uint64_t value);

/* What is appended between the two becomes the field's value. The first gives `start`. */
uint32_t sm_open_field(sm_bytes *bytes, uint32_t number);
void sm_close_field(sm_bytes *bytes, uint32_t start);

#endif

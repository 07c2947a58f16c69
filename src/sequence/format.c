/* The one-line form of an entry. */
#include "ir/grammar.h"
#include "sequence/sequence.h"

static void format_field(sm_text *line, const ProtobufCMessage *message,
                         const ProtobufCFieldDescriptor *field);

static void format_inner_message(sm_text *line, const ProtobufCMessage *message)
{
    sm_text_add(line, "(");
    for (unsigned i = 0; message && i < message->descriptor->n_fields; i++) {
        sm_text_add(line, i ? "," : "");
        format_field(line, message, &message->descriptor->fields[i]);
    }
    sm_text_add(line, ")");
}

static void format_value(sm_text *line, const ProtobufCFieldDescriptor *field, sm_field_value value)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        format_inner_message(line, value.message);
    else if (field->type == PROTOBUF_C_TYPE_BOOL)
        sm_text_add(line, value.number ? "true" : "false");
    else if (field->type == PROTOBUF_C_TYPE_ENUM && sm_enum_name(field, value.number))
        sm_text_add(line, sm_enum_name(field, value.number));
    else if (sm_ends_with(field->name, "opcode") && sm_opcode(value.number))
        sm_text_add(line, sm_opcode(value.number)->name);
    else
        sm_text_format(line, "%u", value.number);
}

static void format_field(sm_text *line, const ProtobufCMessage *message,
                         const ProtobufCFieldDescriptor *field)
{
    if (!sm_field_is_repeated(field)) {
        format_value(line, field, sm_field_get(message, field, 0));
        return;
    }
    sm_text_add(line, "[");
    for (size_t i = 0; i < sm_field_count(message, field); i++) {
        sm_text_add(line, i ? "," : "");
        format_value(line, field, sm_field_get(message, field, i));
    }
    sm_text_add(line, "]");
}

void sm_format_entry(sm_entry entry, sm_text *line)
{
    sm_text_add(line, sm_kind_name(entry.kind));
    for (unsigned i = 0; i < entry.message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &entry.message->descriptor->fields[i];
        if (sm_field_count(entry.message, field) || field->type == PROTOBUF_C_TYPE_ENUM) {
            sm_text_format(line, " %s=", field->name);
            format_field(line, entry.message, field);
        }
    }
    sm_text_add(line, "\n");
}

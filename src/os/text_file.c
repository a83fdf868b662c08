#include "os/text_file.h"

#include "base/text.h"
#include "os/file.h"

bool text_read_with_nuls(const char *path, size_t limit, struct buffer *text, struct error *err) {
    return file_read(path, limit, text, err) && text_from_bytes(text, path, err);
}

bool text_read_file(const char *path, size_t limit, struct buffer *text, struct error *err) {
    return text_read_with_nuls(path, limit, text, err) &&
           text_refuse_nul(buffer_slice(text), path, err);
}

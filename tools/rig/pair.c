#include "tools/rig/pair.h"

#include "tools/rig/raw.h"

#include <inttypes.h>
#include <string.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

enum { POISON = 0xA5, SOURCE_PADDING = 0x3C };

bool pair_open(struct pair *pair, const struct pairing *pairing)
{
    /* With the same values in two pairs, a slot that their transfers shared would go unseen. */
    static _Atomic uint64_t opened;
    *pair = (struct pair){.pairing = *pairing,
                          .seed = opened++ << 40,
                          .matrices = {pairing_matrix(pairing, SET), pairing_matrix(pairing, GET)}};
    const tp_transfer transfer = pair_transfer(pair, SET);
    return succeeded(tp_transfer_check(&transfer)) && matrix_open(&pair->matrices[SET]) &&
           matrix_open(&pair->matrices[GET]);
}

void pair_close(const struct pair *pair)
{
    matrix_close(&pair->matrices[SET]);
    matrix_close(&pair->matrices[GET]);
}

enum chore { FILL, SPOIL, CHECK, CHECK_WINDOW, CHECK_UNTOUCHED };

/* What one of the two matrices should hold. */
struct content {
    enum chore chore;
    uint64_t seed;
    int64_t rows;         /* of the first matrix, by which elements are numbered */
    int64_t weight[AXES]; /* of the source's axes in those numbers */
    int64_t size;         /* of this matrix's elements */
    bool is_turned;
    tp_triangle triangle;
    int64_t first[AXES], end[AXES];
    tp_type from, to; /* both TP_UNTYPED if the transfer only moves bytes */
    bool conjugates;
};

/* Random, but a normal number in every precision, so that a transpose by arithmetic keeps it. */
static uint64_t word_of(uint64_t seed, uint64_t element, int64_t offset)
{
    uint64_t word = (element + seed) * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)offset;
    word = (word ^ word >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return ((word ^ word >> 32) & ~UINT64_C(0x4000000040000000)) | UINT64_C(0x0080000000800000);
}

static bool is_single(tp_type type)
{
    return type == TP_FLOAT || type == TP_COMPLEX_FLOAT;
}

/* A real or imaginary part, from too small for a float to nearly too large. */
static double real_of(const struct content *content, uint64_t element, int64_t part)
{
    const uint64_t word = word_of(content->seed, element, part), exponent = UINT64_C(0x7ff) << 52;
    const uint64_t bits = (word & ~exponent) | (1023 - 152 + (word >> 32) % 279) << 52;
    double real;
    memcpy(&real, &bits, sizeof real);
    real = is_single(content->from) ? (float)real : real;
    return content->conjugates && part == 1 ? -real : real;
}

ALWAYS_INLINE bool tend_bytes(char *at, const void *value, size_t bytes, enum chore chore)
{
    if (chore == FILL)
        memcpy(at, value, bytes);
    else if (memcmp(at, value, bytes) != 0)
        return false;
    if (chore == CHECK)
        memset(at, POISON, bytes);
    return true;
}

/* Inlined, since a constant size makes large trials several times quicker. */
ALWAYS_INLINE bool tend_words(char *at, int64_t size, const struct content *content,
                              uint64_t element)
{
    for (int64_t offset = 0; offset < size; offset += 8) {
        const uint64_t word = word_of(content->seed, element, offset);
        if (!tend_bytes(at + offset, &word, (size_t)(size - offset < 8 ? size - offset : 8),
                        content->chore))
            return false;
    }
    return true;
}

static bool tend_number(char *at, const struct content *content, uint64_t element)
{
    const int64_t real_size = is_single(content->to) ? sizeof(float) : sizeof(double);
    for (int64_t part = 0; part * real_size < content->size; part++, at += real_size) {
        const double real = real_of(content, element, part);
        if (!(is_single(content->to)
                  ? tend_bytes(at, &(float){(float)real}, sizeof(float), content->chore)
                  : tend_bytes(at, &real, sizeof real, content->chore)))
            return false;
    }
    return true;
}

static bool is_wanted(const struct content *content, int64_t i, int64_t j)
{
    return (content->triangle == TP_WHOLE || (content->triangle == TP_UPPER ? i <= j : i >= j)) &&
           (content->chore != CHECK_WINDOW ||
            (i >= content->first[ROWS] && i < content->end[ROWS] && j >= content->first[COLS] &&
             j < content->end[COLS]));
}

static bool tend_stretch(const struct stretch *stretch, void *argument)
{
    const struct content content = *(const struct content *)argument;
    const bool goes_down = (stretch->axis == ROWS) != content.is_turned;
    int64_t i = stretch->index[content.is_turned ? COLS : ROWS];
    int64_t j = stretch->index[content.is_turned ? ROWS : COLS];
    for (int64_t k = 0; k < stretch->length; k++, i += goes_down, j += !goes_down) {
        if (!is_wanted(&content, i, j))
            continue;
        char *at = stretch->data + k * content.size;
        const uint64_t element = (uint64_t)(i * content.weight[ROWS] + j * content.weight[COLS]);
        const bool right = content.to != TP_UNTYPED ? tend_number(at, &content, element)
                           : content.size == 8      ? tend_words(at, 8, &content, element)
                           : content.size == 4 ? tend_words(at, 4, &content, element)
                                               : tend_words(at, content.size, &content, element);
        if (!right) {
            fprintf(stderr, "tilepipe: element (%" PRId64 ", %" PRId64 ") is wrong\n",
                    (int64_t)element % content.rows, (int64_t)element / content.rows);
            return false;
        }
    }
    return true;
}

static bool is_all_poison(const char *image, size_t bytes)
{
    if (image[0] == (char)POISON && memcmp(image, image + 1, bytes - 1) == 0)
        return true;
    fprintf(stderr, "tilepipe: padding, a guard zone or another triangle was written\n");
    return false;
}

static bool tend_part(const struct matrix *matrix, int part, struct content *content)
{
    const struct buffer *buffer = &matrix->parts[part];
    const enum chore chore = content->chore;
    const bool is_remote = buffer->memory == TP_MEMORY_DEVICE;
    char *image = is_remote ? matrix->image : buffer->start;
    if (chore < CHECK)
        memset(image, chore == FILL ? SOURCE_PADDING : POISON, buffer->bytes);
    else if (is_remote && !raw_copy(image, buffer->start, buffer->bytes))
        return false;

    if (chore != SPOIL && chore != CHECK_UNTOUCHED &&
        !matrix_visit(matrix, part, image, tend_stretch, content))
        return false;
    if ((chore == CHECK || chore == CHECK_UNTOUCHED) && !is_all_poison(image, buffer->bytes))
        return false;
    return !is_remote || chore > CHECK || raw_copy(buffer->start, image, buffer->bytes);
}

/* FILL is for the source, and all other chores for the destination. */
static bool tend(const struct pair *pair, enum direction direction, struct content content)
{
    const tp_transfer transfer = pair_transfer(pair, direction);
    const bool is_source = content.chore == FILL;
    const struct matrix *matrix = &pair->matrices[is_source == (direction == SET) ? SET : GET];
    content.seed = pair->seed;
    const bool source_is_turned = direction == GET && transfer.op != TP_COPY;
    content.weight[source_is_turned ? COLS : ROWS] = 1;
    content.weight[source_is_turned ? ROWS : COLS] = content.rows = pair->pairing.m;
    content.size = matrix->elem_size;
    content.is_turned = !is_source && transfer.op != TP_COPY;
    content.triangle = is_source ? TP_WHOLE : transfer.triangle;
    if (transfer.op == TP_CONJ_TRANSPOSE || transfer.src_type != transfer.dst_type) {
        content.from = transfer.src_type;
        content.to = is_source ? transfer.src_type : transfer.dst_type;
        content.conjugates = !is_source && transfer.op == TP_CONJ_TRANSPOSE;
    }
    for (int p = 0; p < TP_MAX_DEVICES; p++)
        if (matrix->parts[p].start && !tend_part(matrix, p, &content))
            return false;
    return true;
}

bool pair_prepare(struct pair *pair, enum direction direction)
{
    random_next(&pair->seed);
    return tend(pair, direction, (struct content){.chore = FILL}) &&
           tend(pair, direction, (struct content){.chore = SPOIL});
}

bool pair_check(const struct pair *pair, enum direction direction)
{
    return !raw_has_pending_error() && tend(pair, direction, (struct content){.chore = CHECK});
}

bool pair_check_window(const struct pair *pair, enum direction direction, const int64_t first[AXES],
                       const int64_t end[AXES])
{
    return tend(pair, direction,
                (struct content){.chore = CHECK_WINDOW,
                                 .first = {first[ROWS], first[COLS]},
                                 .end = {end[ROWS], end[COLS]}});
}

bool pair_is_untouched(const struct pair *pair, enum direction direction)
{
    return tend(pair, direction, (struct content){.chore = CHECK_UNTOUCHED});
}

#include "tools/cli/pairing.h"

#include "tools/cli/commands.h"

#include <stdlib.h>
#include <string.h>

const char pairing_help[] =
    "  --from LAYOUT     the source (pageable)\n"
    "  --to LAYOUT       the destination (device)\n"
    "  --op NAME         copy (default), transpose or conj-transpose\n"
    "  --triangle NAME   whole (default), upper or lower\n"
    "  --type LETTER     the source's type: s, d, c or z\n"
    "  --to-type LETTER  the destination's, if it has the other precision\n"
    "\n"
    "A LAYOUT is a list with commas, such as device,grid=2x2,block=64. One number stands for two.\n"
    "  pageable, pinned, device or device=D   where it is; parts are on devices D, D + 1, ...\n"
    "  grid=PxQ, block=MBxNB, first=PxQ       2D block-cyclic (1x1, 256x256, 0x0)\n"
    "  tiles=MBxNB or table=MBxNB             contiguous tiles, or a table of pointers to tiles\n"
    "  row-major                              stored by rows\n"
    "  at=IxJ, margin=MxN                     a sub-matrix: what lies before it, and after it\n"
    "  pad=N                                  added to each leading dimension\n";

const struct pairing usual_pairing = {
    .m = 2048, .n = 2048, .form = {{.guard = 256}, {TP_MEMORY_DEVICE, .guard = 256}}};

/* The first three are memories. */
enum word {
    PAGEABLE,
    PINNED,
    DEVICE,
    ROW_MAJOR,
    GRID,
    BLOCK,
    FIRST,
    TILES,
    TABLE,
    AT,
    MARGIN,
    PAD,
    WORDS
};

static const char *const words[WORDS] = {"pageable", "pinned", "device", "row-major",
                                         "grid",     "block",  "first",  "tiles",
                                         "table",    "at",     "margin", "pad"};

static bool parse_numbers(enum word word, char *text, int64_t numbers[AXES])
{
    const int64_t least = word == GRID || word == BLOCK || word == TILES || word == TABLE;
    const int64_t most =
        word == DEVICE || word == GRID || word == FIRST ? TP_MAX_DEVICES : INT32_MAX;
    const char *first = word == DEVICE || word == PAD ? text : strsep(&text, "xX");
    return parse_number(words[word], first, least, most, &numbers[ROWS]) &&
           parse_number(words[word], text ? text : first, least, most, &numbers[COLS]);
}

static void apply_along(enum axis axis, struct form *form, enum word word, int64_t number)
{
    if (word == GRID)
        form->cycle[axis].parts = (int)number;
    else if (word == BLOCK)
        form->cycle[axis].block = number;
    else if (word == FIRST)
        form->cycle[axis].first = (int)number;
    else if (word == TILES || word == TABLE)
        form->tile[axis] = number;
    else if (word == AT)
        form->before[axis] = number;
    else if (word == MARGIN)
        form->after[axis] = number;
}

static bool parse_term(struct form *form, const char *option, char *term)
{
    int choice;
    if (!parse_choice(option, strsep(&term, "="), words, WORDS, &choice))
        return false;
    const enum word word = (enum word)choice;
    if (word != DEVICE && (word >= GRID) != (term != nullptr)) {
        fprintf(stderr, "tilepipe: in %s, \"%s\" %s\n", option, words[word],
                term ? "takes no value" : "needs a value");
        return false;
    }
    int64_t numbers[AXES] = {};
    if (term && !parse_numbers(word, term, numbers))
        return false;

    if (word <= DEVICE) {
        form->memory = (tp_memory)word;
        form->device = (int)numbers[ROWS];
    }
    if (word == TILES || word == TABLE)
        form->storage = word == TILES ? TP_TILED : TP_TILE_TABLE;
    if (word == PAD)
        form->pad = numbers[ROWS];
    form->is_row_major |= word == ROW_MAJOR;
    apply_along(ROWS, form, word, numbers[ROWS]);
    apply_along(COLS, form, word, numbers[COLS]);
    return true;
}

static bool parse_form(struct form *form, const char *option, char *text)
{
    for (char *term; (term = strtok_r(text, ", ", &text));)
        if (!parse_term(form, option, term))
            return false;
    return true;
}

bool parse_pairing_option(struct pairing *pairing, int option, char *text)
{
    int choice = 0;
    bool ok;
    if (option == FROM || option == TO) {
        ok = parse_form(&pairing->form[option == TO], option == TO ? "--to" : "--from", text);
    } else if (option == OP) {
        ok = parse_choice("--op", text, op_names, OPS, &choice);
        pairing->op = (tp_op)choice;
    } else if (option == TRIANGLE) {
        ok = parse_choice("--triangle", text, triangle_names, TRIANGLES, &choice);
        pairing->triangle = (tp_triangle)choice;
    } else {
        ok =
            parse_choice(option == TYPE ? "--type" : "--to-type", text, type_names, TYPES, &choice);
        pairing->type[option == TO_TYPE] = (tp_type)choice;
    }
    return ok;
}

bool has_devices_for(const struct pairing *pairing)
{
    tp_context_info context;
    if (!succeeded(tp_context_describe(nullptr, &context)))
        return false;
    if (pairing_devices(pairing) > context.devices)
        fprintf(stderr,
                "tilepipe: the transfer needs %d devices, but TILEPIPE_DEVICES gives only %d\n",
                pairing_devices(pairing), context.devices);
    return pairing_devices(pairing) <= context.devices;
}

/* Makes a unit's notes. Its calls are known before it is emitted and its frames only afterwards, so
 * room is made in the IR, and filled in the object. */
#ifndef CODEGEN_SURVEY_H
#define CODEGEN_SURVEY_H

#include "codegen/notes.h"
#include "lower/unit.h"

/* The features of a module that shape its notes, whatever the IR shows. */
#define SURVEYED_FEATURES \
    (WASM_FEATURE_BIT(SIMD) | WASM_FEATURE_BIT(TYPED_REFERENCES) | WASM_FEATURE_BIT(GC))

/* Zero-initialise. */
typedef struct frame_survey {
    note_list notes;
    map functions; /* by symbol */
    arena storage;
} frame_survey;

/* From then on LLVM reports every frame of the unit, and not only those over their limits. */
void survey_begin(frame_survey *survey, unit *u);

/* Takes such a report, and returns whether the frame is over its limit. */
bool survey_note_frame(frame_survey *survey, const char *symbol, size_t length, uint64_t size);

void survey_finish(frame_survey *survey, const unit *u, text *object);
void survey_free(frame_survey *survey);

#endif

/* For a libFuzzer target that links libspvmorph-libfuzzer and has an LLVMFuzzerInitialize of its
 * own. Other targets need no header. */
#ifndef SPVMORPH_LIBFUZZER_H
#define SPVMORPH_LIBFUZZER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Call it from there. It takes the -spvmorph_ and -tint_ flags out of the arguments, and exits on a
 * bad one. */
void spvmorph_take_libfuzzer_flags(int *argc, char ***argv);

#ifdef __cplusplus
}
#endif

#endif

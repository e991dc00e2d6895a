/* FxT traces, each in a folder of its own. The calls that return false have said why on stderr. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

/* Calls `run`, which returns an exit status, in a child process under FxT and the StarPU executor.
 * Leaves what starpu_fxt_tool makes of that in `folder`. */
bool trace_record(const char *folder, int (*run)(void *), void *argument);

/* Prints the time that each kind of task took, and how much of it overlapped. */
bool trace_summarise(const char *folder);

#endif

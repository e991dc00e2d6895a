/* tilepipe's reference to StarPU, which the application may have started too. */
#ifndef TP_STARPU_RUNTIME_H
#define TP_STARPU_RUNTIME_H

#include <tilepipe/status.h>

/* The caller serialises these. Attaching while attached does nothing, and so does the reverse. */
tp_status tp_starpu_attach(void);
void tp_starpu_detach(void);

#endif

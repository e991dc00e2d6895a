#include "src/device/driver.h"

const struct tp_driver *const tp_cuda_driver = nullptr;

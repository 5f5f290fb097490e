#include "module.h"

__attribute__((visibility("default")))
const struct xml migrad_xml = {read_policy, write_policy, read_model, write_model};

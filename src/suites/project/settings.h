#pragma once

#include "model/build_settings.h"

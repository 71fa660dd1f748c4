#pragma once

#include "crosspass/error.hpp"
#include "crosspass/session.hpp"
#include "crosspass/workload.hpp"

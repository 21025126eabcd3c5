// Everything that a job can be made of.
#pragma once

#include "operators.cuh"
#include "orders.cuh"
#include "sinks.cuh"
#include "sources.cuh"

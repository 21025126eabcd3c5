// Everything that a job can be made of.
#pragma once

#include "terms/operators.cuh"
#include "terms/sinks.cuh"
#include "terms/sources.cuh"
#include "terms/tests.cuh"

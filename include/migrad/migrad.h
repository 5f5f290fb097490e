/** @file
 * The whole of libmigrad.
 */
#ifndef MIGRAD_H
#define MIGRAD_H

#include <migrad/belief.h>
#include <migrad/calibrate.h>
#include <migrad/checks.h>
#include <migrad/core.h>
#include <migrad/correct.h>
#include <migrad/factored.h>
#include <migrad/information.h>
#include <migrad/likelihood.h>
#include <migrad/navigation.h>
#include <migrad/policy.h>
#include <migrad/pomdp.h>
#include <migrad/search.h>
#include <migrad/signoff.h>
#include <migrad/solve.h>
#include <migrad/space.h>
#include <migrad/vehicles.h>

#endif

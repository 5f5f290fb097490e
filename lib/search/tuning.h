/* The planners' tuned constants. docs/algorithms.md has the formulas that they belong to.
 *
 * Values are in points: finding one event and placing it within its tolerance is worth 1. Times are
 * in crossings: the steps that a robot takes to travel the radius of its footprint. */
#ifndef MIGRAD_SEARCH_TUNING_H
#define MIGRAD_SEARCH_TUNING_H

/* Scale */

/* Nodes are this many footprint radii apart, to choose a side of an event, and at most this many
 * ranges of a hazard, so that none hides between them. */
static const double NODES_BY_SENSOR = 2.0 / 3;
static const double NODES_BY_HAZARD = 1.1;

/* A swath ends where one pass gives a point this many triggers: it is then missed 1 time in 7. */
static const double SWATH_TRIGGERS = 2;

/* Tiles are this many swaths across, so that lanes leave no slivers between them. Where the mission
 * is too short to cover the area, overlap is pure waste, and they are the second; their number is
 * rounded up. */
static const double TILE_SWATHS = 0.96;
static const double HURRIED_TILE_SWATHS = 1.02;

/* The roadmaps are laid again when the team's footprint has changed by this factor. */
static const double RESCALE = 1.4;

/* Value */

/* The chance that two samples of a point lie apart, to this power, is taken as the chance that it
 * is outside its tolerance. A normal posterior would give 3.1; real ones have heavier tails. */
static const double MISPLACED_POWER = 2.2;

/* A place is worth going for until the whole area, if it were as well searched, would hold this
 * share of what `done` allows. The margin is for weak points, and those that triggers hint at. */
static const double SHARE_OF_DONE = 0.1;

/* It is also worth going for while a reading would tell this many nats about a vague point. */
static const double LEAST_PLACING = 3e-4;

/* Readings rule out a faint second point beside a found one only slowly. So where such hints are
 * all that keeps a mission from being done, it goes on for values as small as this. */
static const double LEAST_VALUE = 2e-7;

/* Passes through a node that halve its value. What never pays off must lose its pull. A pass counts
 * as the share of the points that it finds, or at least the second. */
static const double PATIENCE = 8;
static const double WEAKEST_PASS = 0.1;

/* Risk */

/* The price of a robot that is replaced: about the work that its way back costs. One that is not
 * costs the second, and its share of what is unfound. */
static const double REPLACED_PRICE = 0.5;
static const double UNREPLACED_PRICE = 2;

/* A step's time is worth at least this, or in a sparse area no point would be worth any risk. */
static const double LEAST_TIME_PRICE = 0.002;

/* Risk is blurred over this share of a node's side, which routes stray by. It also fills the gaps
 * between the few samples of a hazard that has only just been sensed. */
static const double RISK_BLUR = 0.3;

/* Risk up to this many times the prior's average is the price of exploring at all. It ranks routes
 * but forbids none, or nobody would start. */
static const double USUAL_RISK = 4;

/* For this many crossings after a trigger from what may destroy it, a robot takes the risk of
 * unexplored ground to be up to so many times as high. */
static const double WARY_FOR = 2;
static const double MOST_SUSPICION = 100;

/* The crossings that a loss to an unknown hazard is as bad as, when routes are ranked. */
static const double LOSS_DELAY = 4;

/* The known risk in a step that the lawnmower and the gradient accept, since they weigh no value.
 */
static const double KNOWN_DANGER = 2e-3;

/* Surviving near a suspected hazard lowers its risk, but ever more slowly. So a robot waits beside
 * one, where the risk is above the first, for at most this many passes through its node. */
static const double NEAR_HAZARD = 1e-3;
static const double LONGEST_WAIT = 48;

/* Routes */

/* In crossings: the stay at a goal that a route is scored with, and the least length of a route,
 * since readings from one spot tell less than the model says. */
static const double STAY = 2;
static const double SHORTEST = 1;

/* The richest nodes cost 1 / (1 + this) as much to cross as empty ones, so routes bend to them. */
static const double ATTRACTION = 2;

/* The share of a place's value that is left to the teammate who has claimed it. */
static const double DEFERENCE = 0.85;

/* In crossings: between plans, between searches that found nothing, and for a survey to go stale.
 */
static const double REPLAN = 1.5;
static const double REST = 8;
static const double FRESH = 0.9;

/* A survey far from the robot lasts while it travels this many times the way there. */
static const double STALE = 2;

/* The nodes that a search settles: for a detour from a good tour, and before it turns wide. */
static const double DETOUR_NODES = 60;
static const double NEAR_NODES = 300;

/* A robot whose best route nearby earns less than this share of the usual rate looks everywhere. */
static const double POOR_ROUTE = 0.1;

/* Tours */

/* A robot leaves its tour for a route that earns this many times as fast. It is well above 1, since
 * a route's rate is the best of many guesses, and falls as soon as the robot gets there. */
static const double DETOUR = 2.5;

/* The crossings between looks for a detour, while a robot has no trigger. */
static const double TOUR_REPLAN = 3;

/* The crossings from a trigger to the next plan. The readings in between tell which way it lies. */
static const double REACTION = 2;

/* Tours have this many times the length that would just cover their tiles. */
static const double SLACK = 1.1;

/* A tour that earns less than this share of the prior's average may be left for distant goals. */
static const double POOR_TOUR = 0.25;

/* Tours pass through a tile until this share of its points is left. Those lie between the lanes,
 * where routes on the finer roadmap find them better. */
static const double LEFT_BY_TOURS = 0.5;

/* Tours are planned to the end of a mission that could cover its rich ground at most this often. */
static const double WHOLE_MISSION = 3;

/* A new tour heads out by this many times the root of its length, which is about the reach of the
 * ground that it will cover; to a tile with at least the second share of a typical prize. */
static const double HEADING_OUT = 1.3;
static const double RICH_ENOUGH = 0.5;

/* A tour is extended by a walk that earns this many times its price. Annealing takes up the rest.
 */
static const double EXTENSION = 2;

/* A corner is cut by this share of a tile, which is close to the arc that wastes no swath, where
 * the tile's prize is at most the second times the tour's price. */
static const double CORNER_CUT = 0.3;
static const double CUT_BELOW = 1.5;

/* Annealing, in units of the price of one tile's length. The temperature rises along a tour to
 * HOTTEST. A right angle costs TURN, for the corner that it misses and to keep lanes long. Running
 * over the time that is left costs STIFFNESS times the square of the excess. */
static const double HOTTEST = 0.3;
static const double TURN = 0.35;
static const double STIFFNESS = 0.04;

/* Changes that are tried for each tile of a tour, while its robot crosses one; and at most in one
 * step, which is about a millisecond's work. New tours get the last number of steps' worth. */
static const double TRIES_PER_TILE = 30;
static const double MOST_TRIES = 30000;
static const double FIRST_ROUNDS = 16;

/* Limits */

/* The way home is taken to be this many times its length; more, where it may have to avoid hazards.
 */
static const double HOME_MARGIN = 1.05;
static const double HAZARD_MARGIN = 1.25;

/* In separations: robots that queue for a base wait this far from it and from each other, which
 * leaves room to pass between them. */
static const double QUEUE_GAP = 2.2;

/* The steps after which a robot that is held up counts as blocked. */
static const double LONGEST_STALL = 200;

/* The share of a budget of risk that moves may spend. Standing still has risks too. */
static const double SPENDABLE = 0.9;

/* While it turns, a robot keeps at least this share of its speed, unless a wall is in the way. */
static const double CREEP = 0.05;

#endif

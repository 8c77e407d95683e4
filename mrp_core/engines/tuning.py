"""The engines' tuned constants. `benchmarks.agreement` and `benchmarks.speed` are their tests."""

# What a posterior must show. Loosening any of these can make an answer wrong.
DRAWS, NUTS_DRAWS = 1600, 4000
LEAST_EFFECTIVE_SHARE = 1000 / DRAWS  # leaves about 3% of noise in an interval's width
LEAST_NUTS_EFFECTIVE = 200  # of its slowest parameter; estimates mix far faster
LEAST_EFFICIENCY = 0.3  # of importance weights; below it they may be missing a tail
LARGEST_RHAT = 1.02
SHORTEST_CHAIN = 50  # in shorter halves, chance alone would exceed that R-hat
MOST_DIVERGENT = 0.005
MOST_WATCHED = 200  # parameters whose mixing is checked, beside every SD
LARGEST_MEAN_MISFIT = 1.5  # beyond it the Gaussian's mean is not the posterior's
MEAN_DRAWS = 32  # pairs; their noise is a tenth of a posterior SD

# The rest change only speed and which sampler is used, since every path is checked as above.
# A misfit is the SD over draws of the true log likelihood less the Gaussian one.
ROUND_DRAWS, MOST_ROUNDS = 64, 30  # fitting the Gaussian, which usually takes two to six rounds
CLOSE_MISFIT, CLOSE_FOR_MEAN = 0.4, 0.8  # further rounds cost more than the draws that they save
# Weights are flattened, by a power, until they keep this share of the draws to fit a proposal to.
ROUND_EFFICIENCY, PILOT_EFFICIENCY, AIMING_EFFICIENCY = 0.25, 0.2, 0.02
SETTLED_POWER, ROUGH_POWER = 0.9, 0.5  # near 1, the SDs' proposal has arrived; a mean needs less
# A misfit between these multiples of the last has stalled. From then, and in late rounds, steps are
# shortened, to average out the noise of so few draws.
STALLED, EARLY_ROUNDS, SHORT_STEP = (0.7, 2), 4, 0.5
# Skewing a draw doubles its cost: it pays above the first misfit, and cannot help below the second.
SKEW_MISFIT, NO_SKEW_MISFIT = 0.75, 0.2
# Above this misfit, and with few parameters that the data bear on, the Gaussian is widened instead.
SOFT_MISFIT, FEW_INFORMED, SOFTENING, SOFT_ROUNDS = 0.3, 25, 0.25, 3
VECTOR_DRAWS = 64  # draws go in multiples of this, which fill the processor's vectors
PILOT_DRAWS = 5 * VECTOR_DRAWS  # enough to shape a dozen SDs' proposals
SPARE_DRAWS = 2 * VECTOR_DRAWS  # the pilot's draws count for less than the others
LEAST_EFFICIENCY_A_BATCH = 0.03  # below it, the exact sampler is quicker than more batches
# A further batch is this share of the draws that seem to be needed, and at most this share of all.
BATCH_OF_NEEDED, LARGEST_BATCH = 0.8, 0.6
SHAPE_DEGREE, SHAPE_RIDGE = 4, 5e-3  # of the polynomials that bend an SD's proposal to the pilot
SHAPE_RANGE = (-1.0, 3.0)  # of the log density that they add: thinning a tail is the greater risk
PANEL_ENTRIES = 4000  # of a large factor, kept in the cache; it halves an ordered fit of counties
# Draws share a term's part of the factor from this many levels times axes squared, and up to this
# many other parameters.
LEAST_LEAVES, MOST_CORNER = 400, 500
LEAST_CURVATURE, NODE_STEP = 1e-4, 1 / 3  # its corner is then right to four figures

EXACT_CHAINS = 32  # side by side, as one vector
WARM_UP_STAGES, STAGE_SWEEPS = 4, 8  # the chains start close to the posterior
MOST_LEAPS, MOST_THINNING = 32, 128  # past these, NUTS is the quicker way
LEAST_MOVED, FEW_MOVED = 0.7, 0.4  # with fewer moves accepted, steps shrink, and then sharply
STRETCH_SHARE = 0.5  # of sweeps; the two moves of the SDs suit opposite cases

NUTS_CHAINS, NUTS_TUNE, NUTS_ATTEMPTS = 4, 400, 3  # nutpie's usual settings, and two repairs

// The clauses that are generated from the model in model/life.h. Each runs under trial_run.
#pragma once

void model_edges(void), model_lifetime(void), model_process(void);
void model_pairs(void), model_limits(void), model_mixture(void), model_idle(void);
void model_churn(void), model_counts(void), model_bytes(void);
void model_races(void), model_threads(void), model_forks(void);

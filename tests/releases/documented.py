"""The JSON keys that the docs of release 0.1.0 show. `a.b,c` stands for keys b and c under a."""

REPORT = """
    participants judgments seed verdict supported notes noise_ceiling split_half_reliability
    cells.stimulus,agent,mean,se,n,answers,shares,factors,predictions
    separating_cells.gap,separates,closest
    models.L2.r,rmse,r_interval,rmse_interval,r_corrected,rmse_corrected
    differences.first,second,r,rmse,r_interval,rmse_interval,separating_cells,largest_gap,closer
    context_test.text,p_value,differs context_test.groups.stimuli,agent,means,spread,p_value
    bias_checks.factor,levels,difference,interval,biased,text"""
FIT = """
    best_model tied_with verdict L1 H1 H2 participant_counts
    L2.alpha,beta,gamma,response,predictions,intervals,pinned,notes
    L2.log_likelihood,held_out,held_out_difference,held_out_interval
    L2.response.noise,band,lapse,shrug
    L2.gamma_profile.gamma,log_likelihood,at_paper_weights,cutoff
    by_participant.participant,best_model,tied_with"""
ANALYSIS = """
    study source simulated versions versions_left_out parameters stimuli_digest engine_version
    fit.filters,versions,judgments,stimuli_digest,data_digest,engine_version,fitted_at,outdated"""
STORY = """
    method objects names duration unit summary ball main_pursuer role warnings
    narrative.start,end,text relations.agent,target,relation,start,end,confidence
    role_spells.holder,start,end role_changes.time,from,to
    rules.kind,text,p_value,support,observed,expected,evidence"""
COMPARISON = """
    files similarity groups table_one table_two
    recordings.suggested_label,table_three,pooled_rules"""


def missing(paths, data):
    """Those of the paths that lead nowhere. A list stands for its first entry."""

    def leads_somewhere(keys):
        here = data
        for key in keys:
            if isinstance(here, list | tuple):
                here = here[0] if here else None
            if not isinstance(here, dict) or key not in here:
                return False
            here = here[key]
        return True

    absent = []
    for path in paths.split():
        *parents, last = path.split(".")
        absent += [
            [*parents, key] for key in last.split(",") if not leads_somewhere([*parents, key])
        ]
    return absent

"""The saga engine. It knows steps and outcomes, and nothing about stock or money.

steps, flows  how a saga is described      outcomes  what a step can answer
checks        what a flow must be          barrier   what makes a step safe to repeat
models        what is stored               calls     a cohort's calls to a provider
rules         every transition             breaker   a circuit breaker
recorder      its journal and attention    requests  how anything else asks for a change
store         its one transaction          leases    keeps a claim alive while its work is
claims        forms cohorts                chains    a Celery chain for each cohort
runner        one step for one cohort      alerts    tells operators of each cause of attention
"""

from saga.flows import Flow
from saga.outcomes import Answers, Awaited, Done, Failed, Refused, Waiting
from saga.steps import Step

__all__ = ["Answers", "Awaited", "Done", "Failed", "Flow", "Refused", "Step", "Waiting"]

"""The saga engine. It knows steps and outcomes, and nothing about stock or money.

steps     what a saga is made of
state     what is stored for each, and the journal
rules     every transition, as plain functions on that state
store     the one transaction in which a state changes
claims    the dispatcher, which forms cohorts
runner    one step for one cohort
leases    keeps a claim alive while its work is
requests  how anything else asks for a change
chains    the Celery side: triggers, and a chain for each cohort
"""

from hubtool.triage.policy import stage_proposals as stage_proposals

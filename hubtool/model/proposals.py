from hubtool.model.ask import with_proposals as with_proposals

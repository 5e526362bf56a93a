from courteous.acl import Message
from courteous.agent.policy import Bounds
from courteous.agent.proposals import Proposal, Proposals


def test_the_buyer_that_holds_the_most_loses_its_oldest_proposal():
    proposals = Proposals(Bounds(agents=3), None)
    conversations = [("ann", "", "a"), *(("bo", "", name) for name in "bcd")]
    for each in conversations:
        proposals.keep(each, Proposal(Message("cfp", ""), "price(5)"))
    assert [each[2] for each in conversations if proposals.get(each)] == ["a", "c", "d"]

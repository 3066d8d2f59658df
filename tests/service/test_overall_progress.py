from hypothesis import given
from hypothesis import strategies as st

from composight_service.runtime.overall_progress import OverallProgress


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9), st.integers(0, 9))))
def test_the_share_never_falls_whatever_the_stages(reports):
    progress, shares = OverallProgress(), []
    for report in reports:
        progress.advance(*report)
        shares.append(progress.share)
    assert shares == sorted(shares)
    assert all(0 <= share <= 1 for share in shares)


def test_a_stage_that_comes_again_moves_it_on():
    progress, shares = OverallProgress(), []
    for report in [("Training", 1, 2), ("Training", 2, 2)] * 2 + [("Exporting", 1, 2)]:
        progress.advance(*report)
        shares.append(progress.share)
    assert shares == sorted(set(shares))

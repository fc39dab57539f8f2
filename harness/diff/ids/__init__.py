"""Ids, which are equal under one one-to-one renaming for a whole case.

The outputs are gone through twice. The first time, each side's ids and what stands around them
are noted in an outline, from which a renaming is proposed. The second time, paired ids get one
label, and the ordinary comparison decides. So a poor proposal can fail a case, but never pass one.
"""

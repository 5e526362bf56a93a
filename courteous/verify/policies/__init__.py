"""Verification of courteous rulesets."""

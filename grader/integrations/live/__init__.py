"""`pull` and `push`: what is the same for every LMS whose folder has an `api` module."""

from .planning import PushPlan
from .pulling import pull
from .pushing import plan_push, push
from .site import site_title

__all__ = ["PushPlan", "plan_push", "pull", "push", "site_title"]

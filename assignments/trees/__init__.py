"""Decision trees and random forests: from entropy, through one split, to a vote of many trees."""

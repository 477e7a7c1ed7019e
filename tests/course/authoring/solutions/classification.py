"""HW2: classification.

Implement everything below. Use the helper `add_bias`.
"""
import numpy as np
from dataclasses import dataclass
from pathlib import Path
from sklearn.datasets import make_blobs

# GIVEN
def add_bias(X):
    return np.hstack([np.ones((len(X), 1)), X])

def load_data():  # GIVEN
    return np.loadtxt(Path(__file__).parent / "pop.csv", delimiter=",", skiprows=1)

def softmax(Z):
    Z = Z - Z.max(axis=1, keepdims=True)
    e = np.exp(Z)
    return e / e.sum(axis=1, keepdims=True)

def log_loss(y, p, eps=1e-12):
    p = np.clip(p, eps, 1 - eps)
    return float(-np.mean(y*np.log(p) + (1-y)*np.log(1-p)))

def accuracy(y_true, y_pred):
    return np.mean(y_true == y_pred)

def entropy(p):
    p = np.asarray(p); p = p[p > 0]
    return -np.sum(p*np.log2(p))

def grad(w, X, y):
    """gradient"""
    return X.T @ (1/(1+np.exp(-X@w)) - y)/len(y)

def descend(g, w0, lr, steps):
    w = w0.copy()
    for _ in range(steps): w -= lr*g(w)
    return w

def is_prime(n):
    return n > 1 and all(n % k for k in range(2, int(n**.5)+1))

def gcd(a, b):
    while b: a, b = b, a % b
    return a

def gc_content(dna):
    return sum(c in "GC" for c in dna)/len(dna)

def power_method(A, num_iters=200):
    v = np.ones(len(A))
    for _ in range(num_iters):
        v = A @ v; v /= np.linalg.norm(v)
    return v @ A @ v, v

def dist(p, q):
    return ((p[0]-q[0])**2 + (p[1]-q[1])**2)**.5

@dataclass
class LogReg:
    lr: float = 0.1
    epochs: int = 500
    def fit(self, X, y):
        Xb = add_bias(X); self.w = np.zeros(Xb.shape[1])
        for _ in range(self.epochs): self.w -= self.lr*grad(self.w, Xb, y)
    def predict_proba(self, X):
        return 1/(1+np.exp(-add_bias(X) @ self.w))
    def predict(self, X):
        return (self.predict_proba(X) > 0.5).astype(int)

data = load_data()
# Exercise 9: fit log(pop) against year, and store the slope in growth_rate.
logs = np.log(data[:, 1])  # SOLUTION NO PROMPT
growth_rate, _ = np.polyfit(data[:, 0], logs, 1)  # SOLUTION

# Exercise 10. Explain why the fit is done on logarithms.
# BEGIN SOLUTION
# Growth is exponential.
# END SOLUTION

if __name__ == "__main__":
    X, y = make_blobs(100, centers=2, random_state=0)
    m = LogReg(lr=0.2); m.fit(X, y)
    print(accuracy(y, m.predict(X)), log_loss(y, m.predict_proba(X)), softmax(X), entropy([.5, .25, .25]))
    descend(lambda w: grad(w, X, y), np.zeros(2), 0.1, 100)
    assert is_prime(7) and not is_prime(12); assert gcd(48, 18) == 6
    gc_content("ACGTTGCA"); power_method(np.array([[2, 1], [1, 3]])); dist((0, 0), (3, 4))

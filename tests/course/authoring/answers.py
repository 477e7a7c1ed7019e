"""For each solution file: answers that are right by other methods, and wrong ones."""

RIGHT, WRONG = {}, {}

RIGHT["odes.py"] = """
def euler(f, y0, t0, t_end, h):
    while t0 < t_end:
        y0, t0 = y0 + h * f(t0, y0), t0 + h
    return y0
def rk4(f, y0, ts):
    out = np.empty((len(ts), len(y0)))
    out[0] = y0
    for i, h in enumerate(np.diff(ts)):
        k = [f(ts[i], out[i])]
        for c in (0.5, 0.5, 1):
            k.append(f(ts[i] + c * h, out[i] + c * h * k[-1]))
        out[i + 1] = out[i] + h * np.dot([1 / 6, 1 / 3, 1 / 3, 1 / 6], k)
    return out
def energy(theta, omega):
    return (LENGTH * omega) ** 2 / 2 + 2 * G * LENGTH * np.sin(theta / 2) ** 2
"""
WRONG["odes.py"] = """
def euler(f, y0, t0, t_end, h):
    for k in range(round((t_end - t0) / h)):
        y0 = y0 + h * f(k * h, y0)
    return y0
def rk4(f, y0, ts):
    ys = [np.array(y0)]
    for t, h in zip(ts, np.diff(ts)):
        k = [f(t, ys[-1])]
        for c in (0.5, 0.5, 1):
            k.append(f(t, ys[-1] + c * h * k[-1]))
        ys.append(ys[-1] + h * np.dot([1 / 6, 1 / 3, 1 / 3, 1 / 6], k))
    return ys
def energy(theta, omega):
    return (LENGTH * omega) ** 2 / 2 + G * LENGTH * theta**2 / 2
"""

RIGHT["roots.py"] = """
def bisect(f, a, b, tol=1e-6):
    assert f(a) * f(b) < 0
    for _ in range(int(np.ceil(np.log2((b - a) / tol)))):
        m = (a + b) / 2
        a, b = (m, b) if np.sign(f(m)) == np.sign(f(a)) else (a, m)
    return a
def newton(f, df, x0, tol=1e-10, max_iter=50):
    steps = 0
    while abs(f(x0) / df(x0)) >= tol:
        x0, steps = x0 - f(x0) / df(x0), steps + 1
    return x0, steps
def horner(coefficients, x):
    return np.polyval(coefficients, x)
"""
WRONG["roots.py"] = """
def bisect(f, a, b, tol=1e-6):
    for _ in range(10):
        m = (a + b) / 2
        a, b = (m, b) if f(m) * f(a) > 0 else (a, m)
    return m
def newton(f, df, x0, tol=1e-10, max_iter=50):
    return 0.7390851332151607, 4
def horner(coefficients, x):
    return np.polyval(coefficients[::-1], x)
"""

RIGHT["linear_systems.py"] = """
def cholesky(A):
    return np.linalg.cholesky(A)
def forward(L, b):
    return np.linalg.solve(L, b)
def evolve(P, p, *, steps=3):
    return evolve(P, P.T @ p / p.sum(), steps=steps - 1) if steps else p
def median(values):
    return np.median(values)
class Scaler:
    def fit(self, X):
        self.X = X
        return self
    def transform(self, X):
        return (X - self.X.mean(0)) / self.X.std(0)
"""
WRONG["linear_systems.py"] = """
def cholesky(A):
    return np.linalg.cholesky(A).T
def forward(L, b):
    return b / np.diag(L)
def evolve(P, p, *, steps=3):
    return p @ np.linalg.matrix_power(P, 4)
def median(values):
    return sorted(values)[len(values) // 2]
class Scaler:
    def fit(self, X):
        return self
    def transform(self, X):
        return (X - X.mean(0)) / X.std(0)
"""

RIGHT["logistic.ipynb"] = """
def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2
def loss(w, X, y):
    return np.logaddexp(0, np.where(y == 1, -1, 1) * (X @ w)).mean()
def gradient(w, X, y):
    return sum((sigmoid(x @ w) - label) * x for x, label in zip(X, y)) / len(X)
def fit(X, y, lr=0.5, n_steps=300):
    w = 0 * X[0]
    for _ in range(n_steps):
        w = w - lr * gradient(w, X, y)
    return w
def predict(w, X):
    return X @ w > 0
final_loss = loss(fit(X, y), X, y)
"""
WRONG["logistic.ipynb"] = """
def sigmoid(z):
    return 1 / (1 + np.exp(z))
def loss(w, X, y):
    return np.logaddexp(0, np.where(y == 1, -1, 1) * (X @ w)).sum()
def gradient(w, X, y):
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y) / 200
def fit(X, y, lr=0.5, n_steps=300):
    w = np.zeros(3)
    for _ in range(300):
        w -= lr * X.T @ (1 / (1 + np.exp(-X @ w)) - y) / len(y)
    return w
def predict(w, X):
    return X @ w > 0.5
final_loss = np.log(2)
"""

RIGHT["bikes.ipynb"] = """
mean_rides = sum(bikes.rides) / len(bikes)
known = bikes[bikes.temp.notna()]
slope = known.temp.cov(known.rides) / known.temp.var()
def station_means(table, column):
    return pd.Series({s: table[column][table.station == s].mean() for s in table.station.unique()})
"""
WRONG["bikes.ipynb"] = """
mean_rides = bikes.dropna().rides.mean()
slope = np.polyfit(bikes.temp.fillna(0), bikes.rides, 1)[0]
def station_means(table, column):
    return table.fillna(0).groupby("station")[column].mean()
"""

RIGHT["classification.py"] = """
import math
from scipy import special, stats
def softmax(Z): return special.softmax(Z, axis=1)
def log_loss(y, p, eps=1e-12): return -np.log(np.where(y == 1, p, 1 - p)).mean()
def accuracy(y_true, y_pred): return sum(a == b for a, b in zip(y_true, y_pred)) / len(y_true)
def entropy(p): return stats.entropy(p, base=2)
def grad(w, X, y): return (special.expit(X @ w) - y) @ X / len(X)
def descend(g, w0, lr, steps): return descend(g, w0 - lr * g(w0), lr, steps - 1) if steps else w0
def is_prime(n): return sum(n % k == 0 for k in range(1, n + 1)) == 2
def gcd(a, b): return math.gcd(a, b)
def gc_content(dna): return (dna.count("G") + dna.count("C")) / len(dna)
def power_method(A, num_iters=200):
    v = np.linalg.matrix_power(A / np.abs(A).max(), num_iters).sum(axis=1)
    v /= np.linalg.norm(v)
    return v @ A @ v, v
def dist(p, q): return math.dist(p, q)
class LogReg:
    def __init__(self, lr=0.1, epochs=500): self.lr, self.epochs = lr, epochs
    def fit(self, X, y):
        self.w = np.zeros(X.shape[1] + 1)
        for _ in range(self.epochs): self.w = self.w - self.lr * grad(self.w, add_bias(X), y)
        return self
    def predict_proba(self, X): return special.expit(add_bias(X) @ self.w)
    def predict(self, X): return add_bias(X) @ self.w > 0
growth_rate = stats.linregress(data[:, 0], np.log(data[:, 1])).slope
"""
WRONG["classification.py"] = """
def softmax(Z): return np.exp(Z) / np.exp(Z).sum()
def log_loss(y, p, eps=1e-12): return -(y * np.log(p)).mean()
def accuracy(y_true, y_pred): return np.mean(y_true * y_pred)
def entropy(p): return -np.dot(p, np.log(p))
def grad(w, X, y): return (X @ w - y) @ X / len(X)
def descend(g, w0, lr, steps): return w0 - steps * lr * g(w0)
def is_prime(n): return n % 2 == 1
def gcd(a, b): return b if a % b == 0 else 1
def gc_content(dna): return dna.count("GC") / len(dna)
def power_method(A, num_iters=200): return np.trace(A), np.ones(len(A)) / np.sqrt(len(A))
def dist(p, q): return np.hypot(*q)
class LogReg:
    def __init__(self, lr=0.1, epochs=500): pass
    def fit(self, X, y): self.p = y.mean()
    def predict_proba(self, X): return np.full(len(X), self.p)
    def predict(self, X): return self.predict_proba(X) > 0.5
growth_rate = np.polyfit(data[:, 0], data[:, 1], 1)[0]
"""

"""The Learn page's views, and the bar that carries a lesson across the other pages."""

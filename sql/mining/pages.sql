-- Reads strips; gives each page's length in words, and how many first items it serves.
SELECT page, max(start + width), count(DISTINCT root) FROM {strips} GROUP BY page

-- Reads pieces; gives those of one version that are in a window.
SELECT *
FROM {pieces}
WHERE added <= {version} AND (removed IS NULL OR removed > {version}) AND {within}

-- An expression: a column of text, converted by a reading that calls it `value`.
list_transform([{column}], lambda value: {reading})[1]

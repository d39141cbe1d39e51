"""What a study is: scenarios and methods as checked data, and what identifies their results."""

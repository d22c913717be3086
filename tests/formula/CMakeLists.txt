weft_add_test(formula SOURCES parser_test.cpp)

if(TARGET ingot_output)
  ingot_unit_test(test_loader ingot_output ingot_runtime)
endif()

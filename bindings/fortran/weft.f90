!> Weft for Fortran 2008: arrays in Fortran order, with bounds and axes that count from 1.
module weft
  use weft_m_arrays
  use weft_m_constants
  use weft_m_devices
  use weft_m_errors, only: weft_check, weft_error_message
  use weft_m_execution, only: weft_address, weft_buffer, weft_call, weft_copy_array, &
                              weft_execute, weft_finish, weft_progress, weft_start
  use weft_m_files
  use weft_m_layouts, only: weft_dense_layout, weft_layout, weft_pencil, weft_placement, &
                            weft_placement_of, weft_split
  use weft_m_operations, only: weft_callback, weft_centre, weft_convert, weft_multiply, &
                               weft_multiply_axis, weft_operation, weft_run, weft_run_axis, &
                               weft_run_function, weft_run_index, weft_scale, &
                               weft_squared_magnitude, weft_sum_batch, weft_formula, &
                               weft_tridiagonal
  use weft_m_options, only: weft_options, weft_plan, weft_workspace
  use weft_m_plans
  use weft_m_power_spectra
  use weft_m_queries, only: weft_dry_run, weft_get_info, weft_get_layout, weft_get_wavenumbers, &
                            weft_get_side, weft_get_weights, weft_info, weft_name_of, weft_parse, &
                            weft_layouts, weft_plan_layouts, weft_report, weft_side_info
  use weft_m_sparse, only: weft_create_sparse, weft_destroy, weft_exchange_each, &
                           weft_exchange_into, weft_get_arrivals, weft_outbox, &
                           weft_place_function, weft_sparse
  use weft_m_variables, only: weft_variable
  implicit none
end module

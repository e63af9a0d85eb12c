! Finds the permittivity of even ground from one trace, by the gradient of its misfit.
include "undertow/solver_c.f90"

module least_squares
  use, intrinsic :: iso_c_binding
  implicit none
  integer, parameter :: steps = 250
  real(c_float), target :: observed(steps, 1), residuals(steps, 1)

contains

  integer(c_int) function subtract(misfit, first, last) bind(C)
    real(c_float), intent(inout) :: misfit
    integer(c_int64_t), value :: first, last
    residuals(:, first + 1:last) = residuals(:, first + 1:last) - observed(:, first + 1:last)
    misfit = misfit + sum(residuals(:, first + 1:last)**2) / 2
    subtract = 0
  end function
end module

program fit_ground
  use least_squares
  use undertow
  implicit none
  integer, parameter :: rows = 40, columns = 70
  real(c_float), target :: permittivity(columns, rows), gradient(columns, rows), wavelet(steps), misfit
  type(undertow_antenna), target :: source, receiver
  type(undertow_survey) :: survey
  type(undertow_parameters) :: model, wanted
  type(undertow_misfit) :: squares
  type(c_ptr) :: solver
  real(c_double) :: phase(steps)
  integer :: n

  source = undertow_antenna(field=undertow_e1, position=[0.2d0, 0d0, 0.205d0])
  receiver = undertow_antenna(field=undertow_e1, placed=undertow_in_cell, cell=[20, 0, 50])
  survey = undertow_survey(undertow_grid(undertow_tm, 2, [rows, 1, columns], [0.01d0, 1d0, 0.01d0], 10, 4), &
                           3d-11, steps, 1, 1, sources=c_loc(source), receivers=c_loc(receiver))
  call check(undertow_solver_create(survey, solver=solver))

  phase = [((acos(-1d0) * 600d6 * ((n - 0.5d0) * survey%time_step - 2.5d-9))**2, n = 1, steps)]
  wavelet = real((1 - 2 * phase) * exp(-min(phase, 50d0)))
  permittivity = 4
  model = undertow_parameters(permittivity=undertow_values(permittivity), wavelets=undertow_values(wavelet))
  call check(undertow_solver_forward(solver, model, undertow_values(observed)))

  squares = undertow_misfit(traces=undertow_values(residuals), weights=undertow_values(residuals), &
                            weigh=c_funloc(subtract), context=c_loc(misfit))
  wanted = undertow_parameters(permittivity=undertow_values(gradient))
  permittivity = 5
  do n = 1, 2
    misfit = 0
    call check(undertow_solver_gradient(solver, model, squares, wanted))
    permittivity = permittivity - 2 * misfit / sum(gradient)  ! the vertex of a parabola that touches zero
  end do
  call undertow_solver_destroy(solver)
  print '(a, f5.3)', "The permittivity is 4, and the fit says ", permittivity(1, 1)
  if (.not. abs(permittivity(1, 1) - 4) < 0.01) error stop 1

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= undertow_ok) error stop undertow_message()
  end subroutine
end program

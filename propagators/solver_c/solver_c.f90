! The solver for Fortran 2018: solver_c.h, which explains each name. Include this file once, before the first use of the
! module. Indices count from 0 as they do there, and C's last axis is Fortran's first.
module undertow
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: undertow_ok = 0, undertow_failed = 1, undertow_stopped = 2
  integer(c_int), parameter :: undertow_float = 0, undertow_double = 1, undertow_cpu = 0, undertow_cuda = 1
  integer(c_int), parameter :: undertow_tm = 0, undertow_te = 1, undertow_3d = 2
  integer(c_int), parameter :: undertow_e0 = 0, undertow_e1 = 1, undertow_e2 = 2
  integer(c_int), parameter :: undertow_h0 = 3, undertow_h1 = 4, undertow_h2 = 5
  integer(c_int), parameter :: undertow_at_position = 0, undertow_in_cell = 1

  type, bind(C) :: undertow_grid
    integer(c_int) :: scheme = 0, order = 0, cells(3) = 0
    real(c_double) :: spacing(3) = 0
    integer(c_int) :: layer_cells = 0
    real(c_double) :: layer_permittivity = 0, layer_frequency = 0
  end type

  type, bind(C) :: undertow_antenna
    integer(c_int) :: shot = 0, field = 0
    real(c_double) :: position(3) = 0
    integer(c_int) :: placed = 0, cell(3) = 0
  end type

  type, bind(C) :: undertow_survey
    type(undertow_grid) :: grid
    real(c_double) :: time_step = 0
    integer(c_int) :: steps = 0, source_count = 0, receiver_count = 0, pole_count = 0
    type(c_ptr) :: sources = c_null_ptr, receivers = c_null_ptr, relaxation_times = c_null_ptr
  end type

  type, bind(C) :: undertow_options
    integer(c_int) :: precision = 0, device = 0, sampling = 0, no_gradient_in_layers = 0
    integer(c_int64_t) :: memory_budget = 0
    type(c_ptr) :: cuda_stream = c_null_ptr
    type(c_funptr) :: progress = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
  end type

  type, bind(C) :: undertow_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: size = 0
    integer(c_int) :: precision = 0, device = 0
  end type

  type, bind(C) :: undertow_parameters
    type(undertow_array) :: permittivity = undertow_array(), conductivity = undertow_array()
    type(undertow_array) :: permeability = undertow_array(), debye_strength = undertow_array()
    type(undertow_array) :: wavelets = undertow_array()
  end type

  type, bind(C) :: undertow_misfit
    type(undertow_array) :: traces = undertow_array(), tangents = undertow_array()
    type(undertow_array) :: weights = undertow_array(), weight_tangents = undertow_array()
    type(c_funptr) :: weigh = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
  end type

  ! Describes a contiguous array of any rank, which must be a target.
  interface undertow_values
    module procedure undertow_floats, undertow_doubles
  end interface

  interface
    integer(c_int) function undertow_start(threads, gpu) bind(C)
      import
      integer(c_int), value :: threads, gpu
    end function

    integer(c_int) function undertow_stability_limit(grid, least_permittivity, time_step) bind(C)
      import
      type(undertow_grid), intent(in) :: grid
      real(c_double), value :: least_permittivity
      real(c_double), intent(out) :: time_step
    end function

    integer(c_int) function undertow_nyquist_sampling(time_step, highest_frequency, sampling) bind(C)
      import
      real(c_double), value :: time_step, highest_frequency
      integer(c_int), intent(out) :: sampling
    end function

    integer(c_int) function undertow_solver_create(survey, options, solver) bind(C)
      import
      type(undertow_survey), intent(in) :: survey
      type(undertow_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: solver
    end function

    subroutine undertow_solver_destroy(solver) bind(C)
      import
      type(c_ptr), value :: solver
    end subroutine

    ! Arguments that lead to results have no intent(in), from which a compiler may infer that those stay as they are.
    integer(c_int) function undertow_solver_forward(solver, model, traces) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model
      type(undertow_array), value :: traces
    end function

    integer(c_int) function undertow_solver_tangent(solver, model, direction, traces, tangents) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model, direction
      type(undertow_array), value :: traces, tangents
    end function

    integer(c_int) function undertow_solver_adjoint(solver, model, weights, gradient) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model
      type(undertow_array), value :: weights
      type(undertow_parameters) :: gradient
    end function

    integer(c_int) function undertow_solver_gradient(solver, model, misfit, gradient, illumination) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model
      type(undertow_misfit) :: misfit
      type(undertow_parameters) :: gradient
      type(undertow_array), optional :: illumination
    end function

    integer(c_int) function undertow_solver_gauss_newton_product(solver, model, direction, misfit, product) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model, direction
      type(undertow_misfit) :: misfit
      type(undertow_parameters) :: product
    end function

    integer(c_int) function undertow_solver_hessian_product(solver, model, direction, misfit, product) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model, direction
      type(undertow_misfit) :: misfit
      type(undertow_parameters) :: product
    end function

    integer(c_int) function undertow_solver_start(solver, model, shot) bind(C)
      import
      type(c_ptr), value :: solver
      type(undertow_parameters), intent(in) :: model
      integer(c_int), value :: shot
    end function

    integer(c_int) function undertow_solver_step(solver, steps) bind(C)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: steps
    end function

    integer(c_int) function undertow_solver_read(solver, field, values) bind(C)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: field
      type(undertow_array), value :: values
    end function
  end interface

contains

  type(undertow_array) function undertow_floats(values) result(array)
    real(c_float), target :: values(..)
    if (.not. is_contiguous(values)) error stop "undertow_values: the array is not contiguous"
    array = undertow_array(c_null_ptr, size(values, kind=c_int64_t), undertow_float)
    if (array%size > 0) array%data = c_loc(values)
  end function

  type(undertow_array) function undertow_doubles(values) result(array)
    real(c_double), target :: values(..)
    if (.not. is_contiguous(values)) error stop "undertow_values: the array is not contiguous"
    array = undertow_array(c_null_ptr, size(values, kind=c_int64_t), undertow_double)
    if (array%size > 0) array%data = c_loc(values)
  end function

  function undertow_message() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function message() bind(C, name="undertow_message")
        import
      end function
      integer(c_size_t) function strlen(string) bind(C)
        import
        type(c_ptr), value :: string
      end function
    end interface
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(message(), letters, [strlen(message())])
    text = transfer(letters, repeat(" ", size(letters)))
  end function
end module
